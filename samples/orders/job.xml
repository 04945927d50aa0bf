<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="orders">
  <description>Order messages, each with only what has changed.</description>
  <connection url="sqlite:shop.db"/>
  <source type="json" path="placed.jsonl"/>
  <target table="purchase" mode="update">
    <match>'number' = $order$</match>
    <map from="order" to="number"/>
    <map from="customer/name" to="customer" empty="keep"/>
    <map from="status" to="status" empty="keep"/>
    <child table="purchase_line" each="lines">
      <link parent="number" to="purchase"/>
      <match>'sku' = $sku$</match>
      <map from="sku" to="sku"/>
      <map from="quantity" to="quantity"/>
    </child>
  </target>
</transformation>
