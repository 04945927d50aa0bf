<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="shaping">
  <description>A till's daily sales. The day is in the file's name.</description>
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="sales-20250304.csv"/>
  <derive name="Day">PARSEDATE(REGEXEXTRACT(FILENAME(), "\d{8}"), "%Y%m%d")</derive>
  <derive name="Net">$Gross$ - COALESCE($Tax$, 0)</derive>
  <derive name="Surname">SPLIT($Customer$, " ", -1)</derive>
  <require name="net is positive">$Net$ &gt; 0</require>
  <require name="mail looks right" else="warn">MATCHES($Mail$, "^[^@ ]+@[^@ ]+$")</require>
  <target table="sale">
    <match>'ref' = $Ref$</match>
    <map from="Ref" to="ref"/>
    <map from="Day" to="sold_on"/>
    <map from="Surname" to="surname"/>
    <map from="Net" to="net"/>
  </target>
  <rejects path="rejects.csv"/>
</transformation>
