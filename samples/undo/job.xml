<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="undo">
  <description>A price list, with a journal so that a wrong load can be taken back.</description>
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="prices.csv"/>
  <target table="price">
    <match>'sku' = $SKU$</match>
    <map from="SKU" to="sku" checksum="no"/>
    <map from="Cents" to="cents"/>
    <missing action="delete" limit="50%"/>
  </target>
  <journal/>
</transformation>
