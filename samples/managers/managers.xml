<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="managers">
  <description>Second pass: point each person at their manager.</description>
  <connection url="sqlite:staff.db"/>
  <source type="csv" path="staff.csv"/>
  <!-- The checksum column is the first pass's. -->
  <target table="person" mode="update-only" compare="fields" checksum-column="none">
    <match>'id' = XREFLOOKUPINTERNAL("STAFF", $Badge$)</match>
    <map formula='XREFLOOKUPINTERNAL("STAFF", $Manager$)' to="manager_id"/>
  </target>
</transformation>
