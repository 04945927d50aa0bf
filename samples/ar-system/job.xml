<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="people">
  <variable name="HOST" env="ARSYSTEM_HOST"/>
  <variable name="PASSWORD" env="ARSYSTEM_PASSWORD"/>
  <connection url="arsystem+http://loader:${PASSWORD}@${HOST}"/>
  <source type="csv" path="monday.csv"/>
  <target table="CTM:People">
    <match>'Corporate ID' = $Employee No$</match>
    <map from="Employee No" to="Corporate ID"/>
    <map from="Name" to="Full Name"/>
    <map from="Status" to="7"/>
  </target>
  <rejects path="rejects.csv"/>
</transformation>
