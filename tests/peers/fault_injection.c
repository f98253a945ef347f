/* An LD_PRELOAD library that imitates a network file system. fault_injection.py configures it. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int get_setting(const char *name) {
    const char *value = getenv(name);
    return value ? atoi(value) : 0;
}

static int is_written_file(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static int fail_with(int error) {
    errno = error;
    return -1;
}

int fsync(int descriptor) {
    static int call_count;
    if (is_written_file(descriptor) && ++call_count == get_setting("FAULT_FSYNC"))
        return fail_with(get_setting("FAULT_ERRNO"));
    return syscall(SYS_fsync, descriptor);
}

int close(int descriptor) {
    static int call_count;
    int should_fail = is_written_file(descriptor) && ++call_count == get_setting("FAULT_CLOSE");
    int result = syscall(SYS_close, descriptor);
    return should_fail ? fail_with(get_setting("FAULT_ERRNO")) : result;
}

int open64(const char *path, int flags, ...) {
    int is_tmpfile = (flags & O_TMPFILE) == O_TMPFILE;
    if (is_tmpfile && get_setting("FAULT_NO_TMPFILE"))
        return fail_with(EOPNOTSUPP);
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_tmpfile || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
