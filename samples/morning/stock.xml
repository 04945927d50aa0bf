<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="stock">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/stock.csv"/>
  <target table="stock">
    <match>'sku' = $sku$</match>
    <map from="sku" to="sku"/>
    <map from="quantity" to="quantity"/>
  </target>
  <rejects path="stock.rejects.csv"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
