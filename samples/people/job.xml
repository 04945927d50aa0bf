<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="people">
  <description>The staff list, exported whole every night.</description>
  <variable name="BATCH" default="1000"/>
  <connection url="sqlite:hr.db"/>
  <source type="csv" path="day2.csv"/>
  <!-- A correction is added at the end of the export, so a key's last row counts. -->
  <unique keep="last"/>
  <target table="person">
    <match>'emp_no' = $Employee No$</match>
    <map from="Employee No" to="emp_no" checksum="no"/>
    <map from="Name" to="full_name"/>
    <map from="E-mail" to="email"/>
    <map from="Status" to="status" type="enum">
      <option label="Active" value="0"/>
      <option label="On Leave" value="1"/>
      <option label="Terminated" value="2"/>
    </map>
    <map from="Hire Date" to="hired_on" format="%d/%m/%Y"/>
    <map from="Salary" to="salary"/>
    <map from="Notes" to="notes"/>
    <!-- This differs in every row of every export, so it must not count as a change. -->
    <map from="Exported" to="exported_at" checksum="no"/>
  </target>
  <commit size="${BATCH}"/>
  <rejects path="rejects.csv"/>
</transformation>
