// Loaded with LD_PRELOAD. CLOCK_SHIFT moves a process's clock by some seconds, and COARSE_TIMES rounds every file time
// that it sees down to a multiple of some seconds, as FAT does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>

static long setting(const char *name) {
  const char *value = getenv(name);
  return value ? atol(value) : 0;
}

int gettimeofday(struct timeval *now, void *zone) {
  int (*real)(struct timeval *, void *) = dlsym(RTLD_NEXT, "gettimeofday");
  int result = real(now, zone);
  now->tv_sec += setting("CLOCK_SHIFT");
  return result;
}

static void round_down(struct statx_timestamp *time, long step) {
  time->tv_sec -= time->tv_sec % step;
  time->tv_nsec = 0;
}

// libuv calls statx by its number.
long syscall(long number, ...) {
  long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
  long args[6];
  va_list list;
  va_start(list, number);
  for (int index = 0; index < 6; index++) args[index] = va_arg(list, long);
  va_end(list);
  long result = real(number, args[0], args[1], args[2], args[3], args[4], args[5]);
  if (number == SYS_statx && result == 0 && setting("COARSE_TIMES")) {
    round_down(&((struct statx *)args[4])->stx_mtime, setting("COARSE_TIMES"));
    round_down(&((struct statx *)args[4])->stx_ctime, setting("COARSE_TIMES"));
  }
  return result;
}
