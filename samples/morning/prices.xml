<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="prices">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/prices.csv"/>
  <target table="price">
    <match>'sku' = $sku$</match>
    <map from="sku" to="sku"/>
    <map from="cents" to="cents"/>
  </target>
  <rejects path="prices.rejects.csv"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
