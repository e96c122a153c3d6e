/* Preloaded into a child process, this logs each path that the process opens for reading or resolves.
 *
 * A log entry is 'o' or 'r', the path, and a zero byte. Nothing is logged while COCO_LOOKUP_LOG is unset.
 * The file is compiled without a C library's headers, so it declares what it needs.
 */

typedef struct file FILE;

void *dlsym(void *handle, const char *name);
char *getenv(const char *name);
int fprintf(FILE *file, const char *format, ...);
int fclose(FILE *file);
_Noreturn void abort(void);

#define RTLD_NEXT ((void *)-1)
#define O_ACCMODE 3
#define O_RDONLY 0
#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

FILE *fopen(const char *path, const char *mode);

static void log_lookup(char kind, const char *path) {
  const char *log_path = getenv("COCO_LOOKUP_LOG");
  if (!log_path || !path) return;
  FILE *log = REAL(fopen)(log_path, "a");
  /* A missing entry could let a stale netlist pass, so the process must not go on without it. */
  if (!log || fprintf(log, "%c%s%c", kind, path, 0) < 0 || fclose(log)) abort();
}

FILE *fopen(const char *path, const char *mode) {
  if (mode[0] == 'r') log_lookup('o', path);
  return REAL(fopen)(path, mode);
}

FILE *fopen64(const char *path, const char *mode) {
  if (mode[0] == 'r') log_lookup('o', path);
  return REAL(fopen64)(path, mode);
}

int open(const char *path, int flags, unsigned permissions) {
  if ((flags & O_ACCMODE) == O_RDONLY) log_lookup('o', path);
  return REAL(open)(path, flags, permissions);
}

int open64(const char *path, int flags, unsigned permissions) {
  if ((flags & O_ACCMODE) == O_RDONLY) log_lookup('o', path);
  return REAL(open64)(path, flags, permissions);
}

char *realpath(const char *path, char *resolved) {
  log_lookup('r', path);
  return REAL(realpath)(path, resolved);
}
