/* A line on standard error that shows how far the work has come. */
#include "commands/progress.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 20, LINE_BYTES = 160, REDRAW_NS = 100000000, NS_PER_S = 1000000000 };

struct progress {
    rs_monitor *monitor;
    struct timespec began;
    pthread_t thread;
    pthread_mutex_t lock; /* Guards the terminal and the members below. */
    pthread_cond_t wake;
    int shown_cells;
    bool stopping;
};

static void describe_bar(FILE *line, double fraction)
{
    fputc('[', line);
    for (int cell = 1; cell <= BAR_CELLS; cell++)
        fputc(cell <= fraction * BAR_CELLS ? '#' : '-', line);
    fprintf(line, "] %3d%%  ", (int)(fraction * 100));
}

static void describe(FILE *line, const rs_progress *now, double seconds)
{
    if (now->fraction >= 0)
        describe_bar(line, now->fraction);
    if (now->read > 0)
        fprintf(line, "%" PRIu64 " rows  ", now->read);
    if (now->activity) {
        fputs(now->activity, line);
        return;
    }
    if (now->read > 0)
        fprintf(line, "%.0f rows/s", (double)now->read / seconds);
    if (now->fraction > 0.001 && now->fraction < 1) {
        const long left_s = (long)(seconds * (1 - now->fraction) / now->fraction) + 1;
        fprintf(line, "  %ld:%02ld left", left_s / 60, left_s % 60);
    }
}

/* Only a carriage return and spaces are used, which any terminal understands. */
static void show(struct progress *progress, const char *text)
{
    struct winsize size = {0};
    const int room = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    const int cells = (int)strnlen(text, (size_t)room - 1);
    if (cells == 0 && progress->shown_cells == 0)
        return;
    fprintf(stderr, "\r%-*.*s\r", progress->shown_cells, cells, text);
    fflush(stderr);
    progress->shown_cells = cells;
}

static void redraw(struct progress *progress, struct timespec time)
{
    char text[LINE_BYTES] = "";
    FILE *line = fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    const rs_progress now = rs_monitor_read(progress->monitor);
    describe(line, &now,
             (double)(time.tv_sec - progress->began.tv_sec) +
                 (double)(time.tv_nsec - progress->began.tv_nsec) / NS_PER_S);
    fclose(line);
    show(progress, text);
}

static struct timespec next_redraw(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_nsec += REDRAW_NS;
    time.tv_sec += time.tv_nsec / NS_PER_S;
    time.tv_nsec %= NS_PER_S;
    return time;
}

static void *follow(void *context)
{
    struct progress *progress = context;
    /* Signals are for the thread that may be blocked in the engine. */
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    pthread_mutex_lock(&progress->lock);
    while (!progress->stopping) {
        const struct timespec due = next_redraw();
        if (pthread_cond_timedwait(&progress->wake, &progress->lock, &due) != 0)
            redraw(progress, due);
    }
    show(progress, "");
    pthread_mutex_unlock(&progress->lock);
    return NULL;
}

static void release(struct progress *progress)
{
    pthread_cond_destroy(&progress->wake);
    pthread_mutex_destroy(&progress->lock);
    free(progress);
}

struct progress *progress_start(rs_monitor *monitor)
{
    struct progress *progress = isatty(STDERR_FILENO) ? calloc(1, sizeof *progress) : NULL;
    if (!progress)
        return NULL;
    progress->monitor = monitor;
    clock_gettime(CLOCK_MONOTONIC, &progress->began);
    pthread_mutex_init(&progress->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&progress->wake, &steady);
    pthread_condattr_destroy(&steady);
    if (pthread_create(&progress->thread, NULL, follow, progress) == 0)
        return progress;
    release(progress);
    return NULL;
}

void progress_stop(struct progress *progress)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->stopping = true;
    pthread_cond_signal(&progress->wake);
    pthread_mutex_unlock(&progress->lock);
    pthread_join(progress->thread, NULL);
    release(progress);
}

void progress_hide(struct progress *progress)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    show(progress, "");
}

void progress_allow(struct progress *progress)
{
    if (progress)
        pthread_mutex_unlock(&progress->lock);
}
