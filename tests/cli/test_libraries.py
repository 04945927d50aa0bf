"""A build without an optional library says which one a job needs."""

from harness import ITEM, Case, built_with, target


class MissingLibrary(Case):
    def without(self, feature):
        if built_with(feature):
            self.skipTest(f"built with {feature}")
        self.schema(ITEM)
        self.write("feed.csv", "sku,name\n")

    def test_postgresql_names_libpq(self):
        self.without("PostgreSQL")
        self.job(target())
        self.refused("libpq", arguments=("--database", f"postgresql:///shop?host={self.folder}"))

    def test_mariadb_names_libmariadb(self):
        self.without("MariaDB and MySQL")
        self.job(target())
        self.refused("libmariadb-dev", arguments=("--database", f"mariadb:///a?socket={self.folder}"))

    def test_odbc_names_unixodbc(self):
        self.without("ODBC")
        self.job('<connection name="far" url="odbc:Driver=SQLite3"/>', target(),
                 source='<source type="sql" connection="far" table="item"/>')
        self.refused("unixodbc-dev")

    def test_a_workbook_names_libzip(self):
        self.without("XLSX")
        self.write("feed.xlsx", b"PK\x03\x04")
        self.job(target(), source='<source type="xlsx" path="feed.xlsx"/>')
        self.refused("libzip")

    def test_a_zip_file_names_libzip(self):
        self.without("XLSX")
        self.write("feed.zip", b"PK\x03\x04")
        self.job(target(), source='<source type="csv" path="feed.zip"/>')
        self.refused("libzip")

    def test_a_url_names_libcurl(self):
        self.without("HTTPS and SFTP")
        self.job(target(), source='<source type="csv" path="https://feeds.invalid/feed.csv"/>')
        self.refused("libcurl4-openssl-dev")

    def test_ar_system_names_libcurl(self):
        self.without("HTTPS and SFTP")
        self.job(target())
        self.refused("libcurl4-openssl-dev", "AR System",
                     arguments=("--database", "arsystem://loader@127.0.0.1:1"))
