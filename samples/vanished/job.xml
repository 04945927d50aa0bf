<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="vanished">
  <description>One supplier's whole catalogue. What drops out of it is marked obsolete.</description>
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="monday.csv"/>
  <target table="product">
    <match>'sku' = $SKU$</match>
    <map from="SKU" to="sku" checksum="no"/>
    <map from="Name" to="name"/>
    <map formula='"Acme"' to="supplier"/>
    <map formula='"Current"' to="status"/>
    <missing action="mark" column="status" value="Obsolete" limit="25%">'supplier' = "Acme"</missing>
  </target>
</transformation>
