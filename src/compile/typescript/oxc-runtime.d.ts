declare module '@oxc-project/runtime/helpers/esm/*' {
  const helper: (...args: never[]) => unknown;
  export default helper;
}
