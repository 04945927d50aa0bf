<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="invoices">
  <description>Complete invoices, each with its lines and its events.</description>
  <connection url="sqlite:ledger.db"/>
  <source type="xml" path="march.xml" record="/Invoices/Invoice"/>
  <target table="invoice" mode="delsert">
    <match>'number' = $@number$</match>
    <map from="@number" to="number"/>
    <map from="Buyer" to="buyer"/>
    <child table="invoice_line" each="Line">
      <link parent="id" to="invoice_id"/>
      <map from="@no" to="line"/>
      <map from="Item" to="item"/>
      <map from="Amount" to="amount"/>
    </child>
    <child table="invoice_event" each="Event" history="yes">
      <link parent="id" to="invoice_id"/>
      <map from="@on" to="happened_on"/>
      <map from="." to="event"/>
    </child>
  </target>
</transformation>
