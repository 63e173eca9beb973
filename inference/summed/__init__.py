"""The engines that sum the tokens' topics out: NUTS, SVI and EM."""
