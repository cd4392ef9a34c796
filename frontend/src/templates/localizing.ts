import { useMemo } from "react";
import { useLanguage, type Language } from "@/app/i18n";
import type { Argument, TemplateSpec } from "./spec";

// Beside the arguments and not in them, since an argument may be copied into a pipeline and sent to the server.
const choiceLabels = new WeakMap<readonly string[], Map<string, string>>();

export function choiceLabel(argument: Argument, choice: string): string {
  return (argument.choices && choiceLabels.get(argument.choices)?.get(choice)) ?? choice;
}

/** For display only. A missing title or label becomes the name. */
export function localizeSpec(spec: TemplateSpec, language: Language): TemplateSpec {
  const words = new Map(Object.entries(spec.translations?.[language] ?? {}));
  const labelled = <Field extends { name: string; label?: string; help?: string }>(list: string, field: Field) => ({
    ...field,
    label: words.get(`${list}.${field.name}.label`) || field.label || field.name,
    help: words.get(`${list}.${field.name}.help`) || field.help,
  });
  return {
    ...spec,
    title: words.get("title") || spec.title || spec.name,
    description: words.get("description") || spec.description,
    category: words.get("category") || spec.category,
    arguments: (spec.arguments ?? []).map((argument) => {
      const choices = [...(argument.choices ?? [])];
      const label = (choice: string) => words.get(`arguments.${argument.name}.choices.${choice}`) || choice;
      choiceLabels.set(choices, new Map(choices.map((choice) => [choice, label(choice)])));
      const group = words.get(`groups.${argument.group}`) || argument.group;
      return { ...labelled("arguments", argument), choices, group };
    }),
    inputs: (spec.inputs ?? []).map((input) => labelled("inputs", input)),
    outputs: (spec.outputs ?? []).map((output) => labelled("outputs", output)),
  };
}

export function useLocalizedSpec(spec: TemplateSpec): TemplateSpec;
export function useLocalizedSpec(spec: TemplateSpec | undefined): TemplateSpec | undefined;
export function useLocalizedSpec(spec: TemplateSpec | undefined): TemplateSpec | undefined {
  const language = useLanguage();
  return useMemo(() => spec && localizeSpec(spec, language), [spec, language]);
}
