<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="append">
  <description>Cold-store temperatures. Every reading is kept.</description>
  <connection url="sqlite:plant.db"/>
  <source type="csv" path="readings.csv"/>
  <target table="reading" mode="append">
    <map from="sensor" to="sensor"/>
    <map from="time" to="taken_at"/>
    <map formula="ROUND(($fahrenheit$ - 32) / 1.8, 1)" to="celsius"/>
  </target>
  <commit size="2"/>
</transformation>
