export function main(): void {
  process.stdout.write(`Corelode loads an app's modules the way Node loads its own core modules.

Usage
  corelode [node flags] <entry> [args]   Run like node, from an image after the first start
  corelode run …                         The same, for an entry that is named like a command
  corelode exec <bin> [args]             Run an installed tool, and its Node children
  corelode pack <entry> -o <out>         Make one script, or with --exe one executable
  corelode why <identifier>              Show each step of a resolution, and the fix if it fails
  corelode profile <entry>               Show where start-up time goes
  corelode graph <entry>                 List importers, cycles and duplicate packages
  corelode cache dir|list|clear          Manage the image store
  corelode <command> --help              Say more about a command

  node -r corelode/register <entry>      Corelode as a preload, also in NODE_OPTIONS

Environment
  CORELODE_CACHE_DIR    Where images live
  CORELODE_CACHE_SIZE   The most that they may take, in megabytes (1024)
  CORELODE_DISABLE=1    Plain Node
  NODE_DEBUG=corelode   Say what was reused, and why not
`);
}
