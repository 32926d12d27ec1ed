// Paper cannot be unfolded, and is white: print every hint and answer, in the light theme.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("article details:not([open])")];
  const { theme } = document.body.dataset;
  for (const details of folded) details.open = true;
  document.body.dataset.theme = "light";
  const restore = () => {
    for (const details of folded) details.open = false;
    document.body.dataset.theme = theme;
  };
  addEventListener("afterprint", restore, { once: true });
});
