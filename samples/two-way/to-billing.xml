<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="to-billing">
  <description>Customers, from sales (side a) to billing.</description>
  <connection url="sqlite:company.db"/>
  <source type="sql" table="sales_account"/>
  <target table="billing_customer" compare="fields">
    <match>'customer_no' = XREFLOOKUPLOCK_BKEY("CUSTOMER", $account_id$)</match>
    <xref label="CUSTOMER" from="account_id" side="a"/>
    <map from="company" to="name"/>
    <map from="city" to="town"/>
  </target>
</transformation>
