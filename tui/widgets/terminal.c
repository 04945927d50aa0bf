/* The terminal's modes and signals. */
#include "widgets/terminal.h"

#include "widgets/words.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_ON  "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

/* Of the usual palette of 256 colours. */
enum { PALETTE_SIZE = 256, DARK_YELLOW = 136, DARK_CYAN = 31 };

enum { ESCAPE_DELAY_MS = 25 };

struct terminal {
    SCREEN *screen;
    bool mouse;
    int wake[2];
    sigset_t usual_mask; /* The signals below are blocked, but for the length of a wait. */
};

static const int awaited[] = {SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH};
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static volatile sig_atomic_t ending, suspending, resized;

/* For the crash handler, which takes no context. Written once, before it is installed. */
static struct termios shell_modes;

static void note_signal(int signal_number)
{
    if (signal_number == SIGWINCH)
        resized = 1;
    else if (signal_number == SIGTSTP)
        suspending = 1;
    else
        ending = signal_number;
}

static void restore_after_crash(int signal_number)
{
    static const char reset[] =
        PASTE_OFF "\033[?1000;1006l\033[0m\033[?25h\033[?1l\033>\033[?1049l\r\n";
    static const char no_memory[] = "rowsmith: out of memory\n";
    const bool out_of_memory = signal_number == SIGABRT && errno == ENOMEM;
    tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
    ssize_t written = write(STDOUT_FILENO, reset, sizeof reset - 1);
    if (out_of_memory)
        written += write(STDERR_FILENO, no_memory, sizeof no_memory - 1);
    (void)written;
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void handle(const int *signals, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    for (size_t i = 0; i < count; i++)
        sigaction(signals[i], &action, NULL);
}

/* This comes before curses starts, which then leaves these signals alone. */
static void catch_signals(struct terminal *terminal)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT(awaited); i++)
        sigaddset(&blocked, awaited[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &terminal->usual_mask);
    handle(awaited, COUNT(awaited), note_signal);
}

static void release_signals(const struct terminal *terminal)
{
    pthread_sigmask(SIG_SETMASK, &terminal->usual_mask, NULL);
    handle(awaited, COUNT(awaited), SIG_DFL);
    handle(crashes, COUNT(crashes), SIG_DFL);
}

static void send_now(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

static void read_size(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resizeterm(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

static void enter(const struct terminal *terminal)
{
    doupdate();
    read_size();
    if (terminal->mouse)
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    send_now(PASTE_ON);
}

static void leave(void)
{
    send_now(PASTE_OFF);
    endwin();
}

static void set_modes(bool color)
{
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    typeahead(-1);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    if (!color || !has_colors() || use_default_colors() == ERR || start_color() == ERR)
        return;
    for (int each = COLOR_RED; each <= COLOR_WHITE; each++)
        init_pair((short)each, (short)each, -1);
    if (COLORS == PALETTE_SIZE) { /* Most terminals' own yellow and cyan are too pale on white. */
        init_pair(COLOR_YELLOW, DARK_YELLOW, -1);
        init_pair(COLOR_CYAN, DARK_CYAN, -1);
    }
}

static const char *why_unsupported(void)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return "the workbench needs a terminal";
    int found;
    if (setupterm(NULL, STDOUT_FILENO, &found) != OK)
        return "the workbench does not know this kind of terminal (see $TERM)";
    bool moves_cursor = tigetstr("cup") != NULL;
    del_curterm(cur_term);
    return moves_cursor ? NULL : "the workbench needs a terminal that can move its cursor";
}

static const char *start_curses(struct terminal *terminal)
{
    const char *why = why_unsupported();
    if (why)
        return why;
    tcgetattr(STDIN_FILENO, &shell_modes);
    if (pipe2(terminal->wake, O_CLOEXEC | O_NONBLOCK) == 0)
        terminal->screen = newterm(NULL, stdout, stdin);
    return terminal->screen ? NULL : "the workbench cannot take over the terminal";
}

struct terminal *terminal_open(bool color, bool mouse, const char **why)
{
    struct terminal *terminal = allocate(sizeof *terminal);
    terminal->mouse = mouse;
    catch_signals(terminal);
    *why = start_curses(terminal);
    if (*why) {
        release_signals(terminal);
        free(terminal);
        return NULL;
    }
    handle(crashes, COUNT(crashes), restore_after_crash);
    set_modes(color);
    endwin(); /* Until it has left once, ncurses writes at each cursor move, and frames tear. */
    enter(terminal);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    leave();
    delscreen(terminal->screen);
    release_signals(terminal);
    close(terminal->wake[0]);
    close(terminal->wake[1]);
    free(terminal);
}

static bool input_has_ended(short events)
{
    int waiting = 0;
    return events && (ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || waiting == 0);
}

void terminal_wait(struct terminal *terminal, int timeout_ms)
{
    struct pollfd watched[] = {{.fd = STDIN_FILENO, .events = POLLIN},
                               {.fd = terminal->wake[0], .events = POLLIN}};
    struct timespec limit = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    ppoll(watched, COUNT(watched), timeout_ms < 0 ? NULL : &limit, &terminal->usual_mask);
    if (input_has_ended(watched[0].revents) && !ending)
        ending = SIGHUP;
    char drained[64];
    while (read(terminal->wake[0], drained, sizeof drained) > 0)
        continue;
    if (resized) {
        resized = 0;
        read_size();
    }
}

void terminal_wake(const struct terminal *terminal)
{
    ssize_t written = write(terminal->wake[1], "", 1); /* A full pipe wakes it as well. */
    (void)written;
}

int terminal_ending(void)
{
    return ending;
}

bool terminal_wants_suspend(void)
{
    bool wanted = suspending;
    suspending = 0;
    return wanted;
}

void terminal_suspend(struct terminal *terminal)
{
    static const int stop[] = {SIGTSTP};
    sigset_t mask;
    leave();
    handle(stop, 1, SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &terminal->usual_mask, &mask);
    kill(0, SIGTSTP); /* The whole group, as the terminal would: a script may have started us. */
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    handle(stop, 1, note_signal);
    enter(terminal);
}

/* A child that is stopped by Ctrl-Z stops us too, or the shell would never get its terminal. */
static bool await_child(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status))
        raise(SIGSTOP);
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* Ctrl-C and Ctrl-Z that were typed to a child were not meant for us. */
static void forget_keyboard_signals(void)
{
    static const int typed[] = {SIGINT, SIGTSTP};
    handle(typed, COUNT(typed), SIG_IGN);
    handle(typed, COUNT(typed), note_signal);
}

bool terminal_run_command(struct terminal *terminal, const char *command, const char *argument)
{
    const char *words[] = {"sh", "-c", command, "sh", argument, NULL};
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &terminal->usual_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    leave();
    pid_t child;
    bool succeeded =
        posix_spawn(&child, "/bin/sh", NULL, &attributes, (char **)words, environ) == 0 &&
        await_child(child);
    posix_spawnattr_destroy(&attributes);
    forget_keyboard_signals();
    enter(terminal);
    return succeeded;
}
