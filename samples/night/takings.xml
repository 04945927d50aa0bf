<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="takings">
  <connection url="sqlite:shop.db"/>
  <source type="sql">SELECT sku, sum(quantity * cents) AS cents FROM sale GROUP BY sku ORDER BY sku</source>
  <target table="takings" mode="replace">
    <map from="sku" to="sku"/>
    <map from="cents" to="cents"/>
  </target>
  <journal/>
  <log late-after="26h"/>
</transformation>
