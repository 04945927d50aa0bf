<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="prices">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="prices.csv"/>
  <target table="price">
    <match>'sku' = $sku$</match>
    <map from="sku" to="sku"/>
    <map from="cents" to="cents"/>
    <versions start-column="valid_from" end-column="valid_to" at="$from$"/>
  </target>
  <guard min-rows="3" max-updated="50%"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
