/** Kubeflow's clients print links such as `/kfp/#/runs/details/ID`, whose fragment only the browser sees. */
export function serverAddressOf(fragment: string): string | undefined {
  const [, kind, id] = /^#\/(runs|experiments|pipelines)\/details\/([\w-]+)/.exec(fragment) ?? [];
  return id && `/kfp/links/${kind}/${id}`;
}
