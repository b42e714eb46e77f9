/**
 * The helper that applies one class's standard decorators, as text from its parameters on. It follows the proposal's
 * order: static then instance methods and accessors, static then instance fields, and the class last.
 */
export const DECORATION = `() {
  const standIn = Symbol(), members = [], forStatics = [], forInstances = [], forClass = [];
  let result;
  const callable = (value, what) => {
    if (value !== undefined && typeof value !== 'function') throw new TypeError(what + ' must be a function');
    return value;
  };
  const call = (decorator, value, context, extras) => {
    let isOver = false;
    const addInitializer = (initializer) => {
      if (isOver) throw new TypeError('addInitializer cannot be called after decoration has finished');
      extras.push(callable(initializer ?? null, 'An initializer'));
    };
    try { return decorator(value, { ...context, addInitializer }); } finally { isOver = true; }
  };
  const run = (initializers, self) => { for (const initializer of initializers) initializer.call(self); };
  const decorate = (member, holder, metadata) => {
    const { kind, key, name, isStatic } = member;
    const { has, get, set } = member.access ?? { has: (o) => key in o, get: (o) => o[key], set: (o, v) => { o[key] = v; } };
    const access = { has, ...(kind !== 'setter' && { get }), ...(kind !== 'method' && kind !== 'getter' && { set }) };
    const context = { kind, name, static: isStatic, private: member.access !== undefined, access, metadata };
    const slot = { method: 'value', getter: 'get', setter: 'set' }[kind];
    const extras = slot ? (isStatic ? forStatics : forInstances) : member.extras;
    const found = kind === 'field' ? {} : Object.getOwnPropertyDescriptor(holder, key);
    for (const decorator of member.decorators.toReversed()) {
      const made = call(decorator, kind === 'accessor' ? { get: found.get, set: found.set } : found[slot], context, extras);
      if (made === undefined) continue;
      if (slot) found[slot] = callable(made, "A decorator's result");
      else if (kind === 'field') member.initializers.unshift(callable(made, "A decorator's result"));
      else if (typeof made !== 'object' || made === null) throw new TypeError("An accessor decorator's result must be an object");
      else {
        for (const part of ['get', 'set']) found[part] = callable(made[part], part) ?? found[part];
        if (callable(made.init, 'init')) member.initializers.unshift(made.init);
      }
    }
    if (kind === 'field') return;
    if (member.access === undefined) Object.defineProperty(holder, key, found);
    else delete holder[key];
    Object.assign(member, found);
  };
  return {
    members,
    decorators: [],
    add(index, decorators, kind, isStatic, name, access) {
      members[index] = { decorators, kind, isStatic, name, access, key: access ? Symbol(name) : name, initializers: [], extras: [] };
      return standIn;
    },
    key: (index, key) => (members[index].key = members[index].name = Reflect.ownKeys({ [key]: 0 })[0]),
    apply(target, name) {
      delete target.prototype[standIn];
      const metadataKey = Symbol.metadata ?? Symbol.for('Symbol.metadata');
      const metadata = Object.create(Object.getPrototypeOf(target)[metadataKey] ?? null);
      const rank = ({ kind, isStatic }) => (kind === 'field' ? 2 : 0) + (isStatic ? 0 : 1);
      for (const member of members.filter(Boolean).sort((a, b) => rank(a) - rank(b))) {
        decorate(member, member.isStatic ? target : target.prototype, metadata);
      }
      result = target;
      for (const decorator of this.decorators.toReversed()) {
        result = callable(call(decorator, result, { kind: 'class', name, metadata }, forClass), "A decorator's result") ?? result;
      }
      const enumerable = Symbol.metadata !== undefined;
      Object.defineProperty(result, metadataKey, { value: metadata, enumerable, configurable: true, writable: true });
      run(forStatics, result);
      return result;
    },
    start: (self) => run(forInstances, self),
    initial: (index, self, value) => members[index].initializers.reduce((last, next) => next.call(self, last), value),
    extras: (index, self) => run(members[index].extras, self),
    finish: () => (run(forClass, result), result),
  };
}`;
