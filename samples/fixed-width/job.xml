<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="stock">
  <connection url="sqlite:depot.db"/>
  <source type="fixed" path="stock.txt" ignore="END OF LIST" skip-lines="2">
    <field name="Code" start="1" width="6"/>
    <field name="Item" start="7" width="20"/>
    <field name="Count" start="27" width="6"/>
  </source>
  <target table="stock">
    <match>'code' = $Code$</match>
    <map from="Code" to="code" type="text"/>
    <map from="Item" to="item" type="text"/>
    <map from="Count" to="count" type="integer"/>
  </target>
  <rejects path="rejects.csv"/>
</transformation>
