/* A sample to try the workbench on. It is built in, so it is there however Rowsmith was installed.
 */
#include "screens/start_sample.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char rows[] = "Stock No,Plant,Height cm,Price,Potted On,Hardy\n"
                           "0101,Japanese maple,120,34.50,14/03/2025,yes\n"
                           "0102,Lavender,25,4.95,02/04/2025,yes\n"
                           "0103,Bird of paradise,90,42.00,21/02/2025,no\n"
                           "0104,\"Rose, climbing\",60,18.75,05/03/2025,yes\n"
                           "0105,Lemon tree,80,29.99,28/01/2025,no\n"
                           "0106,Foxglove,,3.50,11/04/2025,yes\n"
                           "0107,Olive,140,55.00,17/02/2025,no\n"
                           "0108,Hellebore,30,8.25,09/01/2025,yes\n";

rs_status start_sample_create(rs_error *err)
{
    struct phrase folder = phrase("%s/rowsmith-sample-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    FILE *file =
        mkdtemp(folder.text) && chdir(folder.text) == 0 ? fopen(SAMPLE_SOURCE, "we") : NULL;
    bool is_written = file && fputs(rows, file) >= 0;
    if (!file || fclose(file) != 0 || !is_written)
        return refuse(err, "Cannot write the sample in %s: %s", folder.text, strerror(errno));
    return RS_OK;
}
