"""The Preview screen's read-only switch."""

from terminal import Screen


class ReadOnlyPreview(Screen):
    def test_o_simulates_the_writes_until_it_is_pressed_again(self):
        self.schema("""CREATE TABLE item (sku TEXT UNIQUE, name TEXT, row_checksum TEXT,
                                          CHECK (sku <> 'B2'))""")
        self.open_items()
        self.press("p", "1 insert", "1 rejected")
        self.press("o", "2 insert", "0 rejected", "Read-only: constraints")
        self.assertNotIn("Read-only: constraints", self.press("o", "1 insert", "1 rejected"))
