<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="stock">
  <description>A stocktaking workbook, as it was saved.</description>
  <connection url="sqlite:stock.db"/>
  <source type="xlsx" path="stock.xlsx" sheet="Count"/>
  <target table="stock">
    <match>'sku' = $SKU$</match>
    <map from="SKU" to="sku"/>
    <map from="Counted" to="counted_on"/>
    <map from="Units" to="units"/>
  </target>
  <rejects path="rejects.csv"/>
</transformation>
