<?xml version="1.0" encoding="UTF-8"?>
<transformation version="1" name="update-only">
  <description>A supplier's price list, for the products that we stock.</description>
  <connection url="sqlite:shop.db"/>
  <source type="csv" path="prices.csv"/>
  <target table="product" mode="update-only" compare="fields">
    <match>'sku' = $Artikel$</match>
    <map from="Preis" to="price" decimal="," grouping="."/>
    <map from="Lieferzeit" to="lead_days" empty="keep"/>
  </target>
</transformation>
