"""The workbench on an AR System form."""

from harness.ar_case import FORM, ArSystem
from terminal import Screen


class Form(ArSystem, Screen):
    def test_a_form_is_named_mapped_previewed_and_loaded(self):
        self.write("feed.csv", "Corporate ID,Full Name,Status\nA,Ann,Enabled\nB,Ann,Gone\n")
        self.open("feed.csv", f"arsystem+http://loader@{self.server.address}",
                  see=["Type the form's name"])
        self.type("Nobody", "Nobody (form)")
        self.press("Enter", 'no form "Nobody"')
        self.press("C-u")
        self.type(FORM, f"{FORM} (form)")
        self.press("Enter", "[2 Fields]", "Corporate ID", "Last Seen")
        self.press("Down Down", "ENUM(Proposed, Enabled, Offline)")
        self.press("p", "1 insert", "1 rejected")
        self.assertEqual(self.values("Status"), [])
        self.run_job()
        self.press("q", "1 inserted")
        self.assertEqual((self.values("Status"), self.server.tokens), (["Enabled"], {}))

    def test_a_connection_is_asked_for_step_by_step_with_no_database(self):
        self.write("feed.csv", "Corporate ID\nA\n")
        self.open(see=["feed.csv"])
        self.type("feed.csv\n", "(an AR System server)")
        self.type("(an AR System server)\n", "step 1 of 4: Host")
        self.type("127.0.0.1\n", "step 2 of 4: Port")
        self.type(f"{self.server.server_port}\n", "step 3 of 4: User")
        self.type("loader\n", "step 4 of 4: Password")
        self.type("secret\n", f"arsystem://loader@{self.server.address}")
        self.see_no("secret")
