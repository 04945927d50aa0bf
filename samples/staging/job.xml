<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="staging">
  <description>Discovered machines, held for approval before they reach the register.</description>
  <connection url="sqlite:assets.db"/>
  <source type="csv" path="monday.csv"/>
  <target table="asset_load" alternate-table="asset" reuse-pending="yes">
    <match>'serial' = $Serial$</match>
    <map from="Serial" to="serial" checksum="no"/>
    <map from="Host" to="found_host" alternate="host"/>
    <map from="Memory GB" to="memory_gb"/>
  </target>
</transformation>
