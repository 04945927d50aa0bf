<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="sales">
  <description>The change log of a SAP BW DataStore object.</description>
  <connection url="sqlite:sales.db"/>
  <source type="csv" path="changes.csv"/>
  <filter>$RECORDMODE$ != "X"</filter>
  <unique keep="last" per="REQUEST"/>
  <target table="order_item">
    <match>'document' = $DOC_NUMBER$ AND 'item' = $S_ORD_ITEM$</match>
    <!-- An unknown record mode is no word of flow's, and so rejects its row. -->
    <flow>IF($RECORDMODE$ IN ($NULL$, "N"), "upsert",
          IF($RECORDMODE$ IN ("D", "R"), "delete", $RECORDMODE$))</flow>
    <map from="DOC_NUMBER" to="document"/>
    <map from="S_ORD_ITEM" to="item"/>
    <map from="CALDAY" to="ordered_on" format="%Y%m%d"/>
    <map from="QUANTITY" to="quantity"/>
  </target>
</transformation>
