import i18next from "i18next";
import { initReactI18next, useTranslation } from "react-i18next";

void i18next.use(initReactI18next).init({
  lng: "en",
  fallbackLng: "en",
  resources: {},
  initAsync: false,
  // React escapes, and a user's text in a message must not be read as a placeholder.
  interpolation: { escapeValue: false, skipOnVariables: true },
});

export { i18next };

interface Texts {
  [key: string]: string | Texts;
}
type Key<Of> = {
  [Name in keyof Of & string]: Of[Name] extends string
    ? Name extends `${infer Stem}_${"one" | "other"}`
      ? Stem
      : Name
    : `${Name}.${Key<Of[Name]>}`;
}[keyof Of & string];
/** Chinese has no singular, so it leaves out the keys that end in `_one`. */
type Chinese<Of> = {
  [Name in keyof Of as Name extends `${string}_one` ? never : Name]: Of[Name] extends string
    ? string
    : Chinese<Of[Name]>;
};
export type Translate<Of> = (key: Key<Of>, values?: Record<string, string | number | null | undefined>) => string;

/** Registers a folder's texts and gives the hook that reads them. A missing translation is a type error. */
export function defineText<English extends Texts>(folder: string, en: English, zh: NoInfer<Chinese<English>>) {
  i18next.addResourceBundle("en", folder, en);
  i18next.addResourceBundle("zh", folder, zh);
  return function useText(): Translate<English> {
    return useTranslation(folder).t as unknown as Translate<English>;
  };
}
