<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="request-id">
  <description>Tickets edited in a spreadsheet. New ones have no ID yet.</description>
  <connection url="sqlite:desk.db"/>
  <source type="csv" path="tickets.csv"/>
  <target table="ticket">
    <match by="request-id" prefix="TKT"/>
    <map from="Request ID" to="request_id"/>
    <map from="Summary" to="summary"/>
    <map from="Urgent" to="urgent" type="enum">
      <option label="Yes" value="1"/>
      <option label="No" value="4"/>
    </map>
  </target>
</transformation>
