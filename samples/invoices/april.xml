<Invoices>
  <Invoice number="INV-1">
    <Buyer>Alder Tools</Buyer>
    <Line no="1"><Item>Hinge</Item><Amount>11.75</Amount></Line>
    <Event on="2024-04-02">corrected</Event>
  </Invoice>
  <Invoice number="INV-2">
    <Buyer>Birch Foods</Buyer>
    <Line no="1"><Item>Crate</Item><Amount>40.00</Amount></Line>
    <Event on="2024-03-05">issued</Event>
  </Invoice>
</Invoices>
