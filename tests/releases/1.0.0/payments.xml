<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="payments">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="payments.csv"/>
  <target table="payment" mode="append">
    <map from="Reference" to="reference"/>
    <map formula='XREFLOOKUPINTERNAL("order", $Order$)' to="purchase"/>
    <map from="Amount" to="amount"/>
  </target>
  <commit size="2" fallback="no" threads="1"/>
  <journal keep="10"/>
</transformation>
