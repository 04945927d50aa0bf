<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="sales">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/*.csv" once="yes" archive="done"/>
  <target table="sale" mode="append">
    <map from="receipt" to="receipt"/>
    <map from="sku" to="sku"/>
    <map from="quantity" to="quantity"/>
    <map formula='DBLOOKUP($sku$, "", "price_now", "sku", "cents")' to="cents"/>
  </target>
  <guard min-rows="1"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
