<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="sites">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/sites.csv"/>
  <target table="site">
    <match>'code' = $code$</match>
    <map from="code" to="code"/>
    <map from="town" to="town"/>
  </target>
  <rejects path="sites.rejects.csv"/>
  <journal/>
  <log late-after="26h"/>
</transformation>
