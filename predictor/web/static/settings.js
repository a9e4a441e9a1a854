// Controls whose values this browser remembers.

/** Storage can be full or forbidden; the page then works on without it. */
export function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Apps that share a host name share its storage, so keys carry the app's path. */
export const storageKey = (name) => `nextword:${location.pathname.replace(/\/$/, "")}:${name}`;

/** Restores a checkbox or a select, and saves it on each change. Returns the control. */
export function remember(control, name = control.id) {
  const key = storageKey(name);
  const isSwitch = control.type === "checkbox";
  const restore = (value) => {
    if (value == null) return;
    if (isSwitch) control.checked = value === "true";
    else if ([...control.options].some((option) => option.value === value)) control.value = value;
  };
  restore(attempt(() => localStorage.getItem(key)));
  control.addEventListener("change", () => {
    attempt(() => localStorage.setItem(key, isSwitch ? control.checked : control.value));
  });
  // A switch such as "pause learning" must hold in every tab at once.
  if (isSwitch) {
    addEventListener("storage", (event) => {
      if (event.key !== key) return;
      restore(event.newValue);
      control.dispatchEvent(new Event("change"));
    });
  }
  return control;
}
