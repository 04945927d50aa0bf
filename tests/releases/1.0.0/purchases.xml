<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="purchases">
  <connection url="sqlite:shop.db"/>
  <source type="json" path="tuesday.jsonl"/>
  <target table="purchase" mode="update">
    <match>'number' = $order$</match>
    <xref label="order" from="order"/>
    <map from="id" to="id"/>
    <map from="order" to="number"/>
    <map from="customer/name" to="customer"/>
    <map from="placed" to="placed" type="date" format="%d/%m/%Y"/>
    <map from="total" to="total"/>
    <map from="paid" to="paid"/>
    <child table="purchase_line" each="lines">
      <link parent="id" to="purchase"/>
      <map from="sku" to="sku"/>
      <map from="quantity" to="quantity"/>
    </child>
    <missing action="delete" limit="1"/>
  </target>
  <journal keep="10"/>
</transformation>
