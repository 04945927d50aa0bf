<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="customers">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/customers.csv"/>
  <target table="customer">
    <match>'code' = $code$</match>
    <map from="code" to="code"/>
    <map from="town" to="town"/>
    <map from="credit" to="credit"/>
  </target>
  <rejects path="customers.rejects.csv"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
