<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="insert-only">
  <description>Sign-ups from a web form. The first one for an address counts.</description>
  <connection url="sqlite:club.db"/>
  <source type="csv" path="signups.csv"/>
  <target table="member" mode="insert-only">
    <match>'email' = LOWER($Email$)</match>
    <map formula="LOWER($Email$)" to="email"/>
    <map from="Name" to="name"/>
    <map from="Newsletter" to="newsletter" default="no"/>
  </target>
</transformation>
