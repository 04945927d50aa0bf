<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="sales">
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="in/*.csv" once="yes" archive="done"/>
  <target table="sale" mode="append">
    <map from="Till" to="till"/>
    <map from="Receipt" to="receipt"/>
    <map from="Total" to="total"/>
  </target>
  <guard min-rows="1"/>
</transformation>
