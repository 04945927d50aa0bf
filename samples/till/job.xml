<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="till">
  <description>A till's export, written for a spreadsheet and in the shop's own time.</description>
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="sales.csv"/>
  <target table="sale">
    <match>'receipt' = $Receipt$</match>
    <map from="Receipt" to="receipt" guarded="yes"/>
    <map from="Sold" to="sold_at" zone="America/New_York" repeated-hour="first"/>
    <map from="Amount" to="amount" grouping="," currency="$" negative="brackets"/>
  </target>
</transformation>
