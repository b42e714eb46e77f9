export type Analysis = { readonly isModule: true };
