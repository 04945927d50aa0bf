/* What a run does with the checkpoints of an interrupted one. */
#include "fixture.h"

#define UPSERT MATCHING("'id' = $id$") "<commit size='2'/>"
#define APPEND "<target table='t' mode='append'>" MAPS "</target><commit size='2'/>"
#define ROWS   "id,v\n1,a\n2,b\n3,c\n"

static void interrupt_after_two_rows(const char *elements)
{
    make_database(TABLE);
    write_file("in.csv", ROWS);
    rs_job *job = job_with(elements);
    rs_run *run = NULL;
    rs_error err;
    assert_ok(rs_run_open(&run, job, NULL, &err), &err);
    assert_ok(rs_run_step(run, 2, &err), &err);
    assert_int_equal(rs_run_summary(run)->counts[RS_INSERTED], 2);
    rs_run_close(run);
    rs_job_free(job);
}

static void a_run_resumes_only_if_the_committed_rows_and_the_job_are_the_same(void **state)
{
    (void)state;
    static const struct {
        const char *first_job, *second_job, *source;
        rs_status status;
        uint64_t resumed;
    } cases[] = {
        {APPEND, APPEND, ROWS, RS_DONE, 2},
        {APPEND, APPEND, "id,v\n1,a\n2,b\n9,z\n8,y\n", RS_DONE, 2},
        {APPEND, APPEND, "id,v\r\n1,\"a\"\r\n2,b\r\n", RS_DONE, 2},
        {APPEND, APPEND, "id,v\n1,a\n2,B\n3,c\n", RS_EJOB, 0},
        {APPEND, APPEND, "id,v\n2,b\n1,a\n3,c\n", RS_EJOB, 0},
        {APPEND, APPEND, "id,v\n1,a\n", RS_EJOB, 0},
        {UPSERT, APPEND, ROWS, RS_EJOB, 0},
        {UPSERT, UPSERT, ROWS, RS_DONE, 2},
        {UPSERT, UPSERT, "id,v\n1,A\n2,b\n3,c\n", RS_DONE, 0},
        {APPEND, UPSERT, ROWS, RS_DONE, 0},
    };
    for (size_t i = 0; i < RS_COUNT(cases); i++) {
        interrupt_after_two_rows(cases[i].first_job);
        write_file("in.csv", cases[i].source);
        rs_job *job = job_with(cases[i].second_job);
        rs_run *run = NULL;
        rs_error err;
        rs_status status = rs_run_open(&run, job, NULL, &err);
        while (status == RS_OK)
            status = rs_run_step(run, 100, &err);
        const uint64_t resumed = run ? rs_run_summary(run)->counts[RS_RESUMED] : 0;
        if (status != cases[i].status || resumed != cases[i].resumed)
            fail_msg("case %zu: status %d, %d resumed", i, status, (int)resumed);
        rs_run_close(run);
        rs_job_free(job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(a_run_resumes_only_if_the_committed_rows_and_the_job_are_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
