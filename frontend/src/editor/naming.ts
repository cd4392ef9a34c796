import { useCallback } from "react";
import { fieldLabel } from "./model/geometry";
import type { Spec } from "./model/types";
import { type Field, splitField } from "./model/values";
import { FIELD_NAMES, useText } from "./text";

const isNamed = (key: string): key is keyof typeof FIELD_NAMES => Object.hasOwn(FIELD_NAMES, key);

/** What the user calls a field such as `arguments.rate` or `resources.cpu`. */
export function useFieldName(): (field: Field, spec?: Spec) => string {
  const t = useText();
  return useCallback(
    (field, spec) => {
      const key = [field.replace(".", "_"), splitField(field)[0]].find(isNamed);
      return fieldLabel(field, spec) || (key ? t(`fields.${key}`) : field);
    },
    [t],
  );
}
