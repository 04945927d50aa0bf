<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="people">
  <description>First pass: everyone, without their managers.</description>
  <connection url="sqlite:staff.db"/>
  <source type="csv" path="staff.csv"/>
  <target table="person">
    <match>'id' = XREFLOOKUPINTERNAL("STAFF", $Badge$)</match>
    <xref label="STAFF" from="Badge"/>
    <map from="Name" to="name"/>
  </target>
</transformation>
