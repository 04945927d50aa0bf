<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="to-sales">
  <description>Customers, from billing (side b) to sales.</description>
  <connection url="sqlite:company.db"/>
  <source type="sql" table="billing_customer"/>
  <target table="sales_account" compare="fields">
    <match>'account_id' = XREFLOOKUPLOCK_AKEY("CUSTOMER", $customer_no$)</match>
    <xref label="CUSTOMER" from="customer_no" side="b"/>
    <map from="name" to="company"/>
    <map from="town" to="city"/>
  </target>
</transformation>
