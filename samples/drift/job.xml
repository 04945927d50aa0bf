<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="drift">
  <description>Meeting rooms, in a table that people also edit by hand.</description>
  <connection url="sqlite:site.db"/>
  <source type="csv" path="rooms.csv"/>
  <target table="room">
    <match>'code' = $Code$</match>
    <map from="Code" to="code" checksum="no"/>
    <map from="Seats" to="seats"/>
    <map from="Inspected" to="inspected" format="%d/%m/%Y"/>
  </target>
</transformation>
