<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="prices">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="january.csv"/>
  <target table="price">
    <match>'sku' = $sku$</match>
    <map from="sku" to="sku"/>
    <map from="cents" to="cents"/>
    <versions start-column="valid_from" end-column="valid_to" at="$from$"/>
    <missing action="close"/>
  </target>
  <after>DELETE FROM price_now; INSERT INTO price_now SELECT sku, cents FROM price WHERE valid_to IS NULL</after>
</transformation>
