<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="payments">
  <description>Payments, which have no key and must be loaded exactly once.</description>
  <connection url="sqlite:bank.db"/>
  <source type="csv" path="payments.csv"/>
  <target table="payment" mode="append">
    <map from="Payee" to="payee"/>
    <map from="Cents" to="cents"/>
  </target>
  <commit size="3" fallback="no"/>
</transformation>
