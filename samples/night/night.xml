<?xml version="1.0" encoding="UTF-8"?>
<sequence version="1" name="night">
  <job path="prices.xml"/>
  <job path="sales.xml"/>
  <job path="takings.xml"/>
</sequence>
