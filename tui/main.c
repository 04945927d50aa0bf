/* Picks a face: a headless command or the workbench. */
#include <rowsmith.h>
#include <stdio.h>

int main(void)
{
    printf("rowsmith %s\n", rs_version());
    return 0;
}
