/* Read a job's source and databases for sampling, without writing. */
#include "advise/profile/sampler.h"

#include "base/monitor.h"
#include "job/url.h"

#include <errno.h>
#include <unistd.h>

enum { ROWS_AT_ONCE = 1024 };

const char *rs_absent_file(const rs_connection_spec *connection)
{
    const char *path = rs_url_file(connection->url);
    return path && access(path, F_OK) != 0 && errno == ENOENT ? path : NULL;
}

static rs_status connect_to(rs_store **out, const rs_connection_spec *connection,
                            rs_monitor *monitor, rs_error *err)
{
    rs_store_options options = {.url = connection->url,
                                .where = connection->where,
                                .access = RS_ACCESS_READ,
                                .monitor = monitor};
    return rs_store_open(out, &options, err);
}

rs_status rs_sampler_connect(rs_store **out, const rs_spec *spec, const char *name,
                             rs_monitor *monitor, rs_error *err)
{
    *out = NULL;
    const rs_connection_spec *connection = rs_spec_connection(spec, name ? name : "");
    if (!connection || !connection->url)
        return rs_fail(err, RS_EJOB, spec->path, NULL, "the job has no connection%s%s",
                       name ? " called " : "", name ? name : "");
    if (!connection->name && rs_absent_file(connection))
        return RS_OK;
    return connect_to(out, connection, monitor, err);
}

rs_status rs_sampler_open(rs_sampler *sampler, const rs_spec *spec, rs_source_options options,
                          rs_error *err)
{
    *sampler = (rs_sampler){.monitor = options.monitor};
    if (spec->source.type == RS_SOURCE_CSV && !spec->source.path)
        return rs_fail(err, RS_EJOB, spec->path, NULL, "the job has no source");
    rs_status status = RS_OK;
    if (spec->source.type == RS_SOURCE_SQL)
        status = connect_to(&sampler->store, spec->source.connection, options.monitor, err);
    options.store = sampler->store;
    return status == RS_OK ? rs_source_open(&sampler->source, &spec->source, &options, err)
                           : status;
}

void rs_sampler_close(rs_sampler *sampler)
{
    rs_source_close(sampler->source);
    rs_store_close(sampler->store);
    *sampler = (rs_sampler){0};
}

rs_status rs_sampler_each(rs_sampler *sampler, uint64_t max_rows, rs_record_fn *visit,
                          void *context, rs_error *err)
{
    rs_block block = {0};
    rs_status status = RS_OK;
    while (status == RS_OK) {
        status = rs_monitor_check(sampler->monitor, err);
        if (status != RS_OK)
            break;
        /* One row more than is wanted tells a source that ends there from one that goes on. */
        size_t wanted = rs_min(ROWS_AT_ONCE, max_rows - sampler->rows) + 1;
        status = rs_source_next(sampler->source, &block, wanted, err);
        sampler->complete = status == RS_DONE;
        for (size_t i = 0; status == RS_OK && i < block.count; i++) {
            status = sampler->rows < max_rows ? visit(context, &block.records[i], err) : RS_DONE;
            sampler->rows += status == RS_OK;
        }
        rs_monitor_publish(sampler->monitor,
                           &(rs_progress){.read = sampler->rows, .fraction = block.fraction});
    }
    rs_arena_free(&block.arena);
    return status == RS_DONE ? RS_OK : status;
}
